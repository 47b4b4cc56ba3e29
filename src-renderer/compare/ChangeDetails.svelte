<!-- A measure's full chart, and where its change lies. -->
<script lang="ts">
  import type { Request } from '../../src-main/contract/calls.ts';
  import { courseOf, type Measure, nameOfMeasure, partText, type Side } from '../../src-main/contract/comparison.ts';
  import Ruler from '../chart/Ruler.svelte';
  import TimeChart from '../chart/TimeChart.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';

  const { measure, sides, request }: { measure: Measure; sides: [Side, Side]; request: Request<'compare'> } = $props();

  const view = getView();
  const { metric, labels, unit } = $derived(measure);
  const title = $derived(nameOfMeasure(measure));
  const query = new Query('changeDetails', () => {
    const asked = { ...request, metric, labels, measure: measure.measure };
    delete asked.trends;
    return asked;
  });
  /** The side on whose clock both are drawn. */
  const base = $derived(sides.find(({ file }) => file === view.archive.file));

  function addToCharts(): void {
    if (query.value) view.board.add({ title: title.slice(0, 200), expression: query.value.expression });
    view.tab = 'charts';
  }
</script>

<figure aria-label={title} aria-busy={query.isPending}>
  {#if query.failure}
    <FailurePane failure={query.failure} />
  {:else if query.value}
    {const course = $derived(courseOf(query.value.trends, sides, base ?? sides[0]))}
    {const events = $derived(
      view.archive.timeline.sources.flatMap((source) => (base?.sources.includes(source.name) ? source.events : [])),
    )}
    <Ruler range={course.range} {events} />
    <TimeChart
      {title}
      {unit}
      {events}
      lines={course.lines.filter(({ values }) => values.length > 0)}
      range={course.range}
      total={0}
    >
      {#if base}<button class="link" onclick={addToCharts}>Add to Charts</button>{/if}
    </TimeChart>
    <div class="where small selectable">
      {#each query.value.breakdowns as breakdown (breakdown.title)}
        <section aria-label={breakdown.title}>
          <h3>Where: {breakdown.title.toLowerCase()}</h3>
          {#each breakdown.parts as part (part.name)}
            <p class="cluster">
              <span class="clipped" title={part.name}>{part.name}</span><span class="muted figure">
                {partText(part, unit)}
              </span>
            </p>
          {/each}
        </section>
      {/each}
    </div>
  {/if}
</figure>

<style>
  figure {
    min-height: 140px;
    isolation: isolate;
  }

  .where {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(520px, 1fr));
    gap: 8px 32px;
    padding: 4px 16px 12px 76px;
  }

  section {
    min-width: 0;
    max-width: 640px;
  }

  p {
    justify-content: space-between;
    height: 20px;
    white-space: nowrap;
  }
</style>
