// The subscriber, on its own thread. It stores each batch of frames in one transaction.

import type { Editor } from '../../archive/editor.ts';
import { SECOND } from '../../common/duration.ts';
import { CambiumError, type Failure, isKind, toFailure } from '../../common/errors.ts';
import { nothingReplicated, type Replicated } from '../../contract/following.ts';
import { decodeFrame, type Frame } from '../../contract/frames.ts';
import type { SubscriberRequests } from '../../contract/handles.ts';
import { badFrames } from '../../contract/wire.ts';
import type { Encoders } from '../../encoders/choose.ts';
import { contentOf } from '../../queries/documents.ts';
import { Upkeep } from '../upkeep.ts';
import { HEARTBEAT_INTERVAL, Replica } from './replica.ts';

/** A frame that fails in one of these ways has written nothing, so those before it can be committed. */
const REFUSALS = ['bad-input', 'conflict', 'encoder', 'encoder-mismatch', 'limit', 'unsupported'] as const;

export class Subscriber {
  readonly #editor: Editor;
  readonly #encoders: Encoders;
  readonly #upkeep: Upkeep;
  readonly #replicas = new Map<number, Replica>();

  constructor(editor: Editor, encoders: Encoders) {
    this.#editor = editor;
    this.#encoders = encoders;
    this.#upkeep = new Upkeep([
      { interval: HEARTBEAT_INTERVAL, run: () => editor.transact(() => this.#replicas.forEach((each) => each.beat())) },
      { interval: 10n * SECOND, run: () => editor.checkpointPassively() },
    ]);
  }

  apply({ payloads }: SubscriberRequests['apply']): Promise<{ done: Replicated; refusal?: Failure }> {
    return this.#editor.transact(() => {
      const done = nothingReplicated();
      try {
        for (const payload of payloads) this.#take(decodeFrame(payload), done);
        return { done };
      } catch (error) {
        if (!REFUSALS.some((kind) => isKind(error, kind))) throw error;
        return { done, refusal: toFailure(error) };
      }
    });
  }

  tend(): Promise<number> {
    return this.#upkeep.runDue();
  }

  close(): void {
    this.#editor.close();
  }

  #takeRevision({ revision }: Frame<'document'>, done: Replicated): void {
    const { documents } = this.#editor;
    const [held, { uuid, kind, name, schema, body }] = [documents.revision(revision.uuid), revision];
    if ((schema === null) !== (body === null)) throw badFrames(`the document ${kind}/${name} is not whole`);
    if (held && contentOf(held) !== contentOf(revision))
      throw new CambiumError('conflict', `The copy disagrees about revision ${uuid} of the document ${kind}/${name}.`);
    if (documents.obstacleToAdding()) {
      done.documentsLeftOut++;
    } else if (!held) {
      documents.add(revision);
      done.documents++;
    }
  }

  #take(frame: Frame | undefined, done: Replicated): void {
    const replica = frame && this.#replicas.get(frame.ordinal);
    if (!frame) {
      done.unknownFrames++;
    } else if (frame.kind === 'schema') {
      // It has served to create the copy.
    } else if (frame.kind === 'document') {
      this.#takeRevision(frame, done);
    } else if (frame.kind === 'handshake') {
      if (replica) throw badFrames(`source ${frame.ordinal} has a second handshake`);
      const taken = new Set(this.#replicas.values().map(({ id }) => id));
      this.#replicas.set(frame.ordinal, new Replica(this.#editor, this.#encoders, frame, taken, done));
      done.sources++;
    } else {
      if (!replica) throw badFrames(`source ${frame.ordinal} has had no handshake`);
      replica.take(frame, done);
    }
  }
}
