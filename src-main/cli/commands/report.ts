import { operationCommand } from '../operation-command.ts';
import { perform } from '../operation.ts';
import { withSourcesApart } from '../sides.ts';

export const report = operationCommand('report', (name, request, flags) =>
  perform(name, withSourcesApart(request), flags),
);
