// Where each call's code is. A thread loads it on first use: loading it all would take longer than most commands do.

import type { QuestionGroup, QuestionIn, Request } from '../contract/calls.ts';
import type { Operation, Plan, Receipt } from '../contract/operations.ts';
import type { Draft } from '../contract/reports.ts';
import type { Handler, Handlers } from './answers/handler.ts';

/** What an operation's module exports. */
export interface Implementation<Name extends Operation> {
  plan: Handler<Request<Name>, Draft<Plan<Name>>>;
  run: Handler<Request<Name>, Draft<Receipt<Name>>>;
}

export const OPERATION_MODULES: { [Name in Operation]: () => Promise<Implementation<Name>> } = {
  seal: () => import('../operations/seal/seal.ts'),
  compact: () => import('../operations/compact/compact.ts'),
  evict: () => import('../operations/evict/evict.ts'),
  thin: () => import('../operations/thin/thin.ts'),
  maintain: () => import('../operations/maintain/maintain.ts'),
  restore: () => import('../operations/restore/restore.ts'),
  drop: () => import('../operations/drop/drop.ts'),
  recover: () => import('../operations/recover/recover.ts'),
  trim: () => import('../operations/trim/trim.ts'),
  combine: () => import('../operations/combine/combine.ts'),
  copy: () => import('../operations/copy/copy.ts'),
  import: () => import('../operations/import/import.ts'),
  export: () => import('../operations/export/export.ts'),
  report: () => import('../operations/report/report.ts'),
  sample: () => import('../operations/sample/sample.ts'),
  edit: () => import('../operations/edit/edit.ts'),
  putDocument: () => import('../operations/documents/documents.ts'),
  deleteDocument: () => import('../operations/documents/documents.ts'),
  sign: () => import('../operations/sign/sign.ts'),
  annotate: () => import('../operations/annotate/annotate.ts'),
};

/** By the file of `contract/calls/` that has their requests. */
export const ANSWER_MODULES: {
  [Group in QuestionGroup]: () => Promise<{ answers: Pick<Handlers, QuestionIn<Group>> }>;
} = {
  catalog: () => import('./answers/catalog.ts'),
  tables: () => import('./answers/tables.ts'),
  metrics: () => import('./answers/metrics.ts'),
  following: () => import('./answers/following.ts'),
  provenance: () => import('./answers/provenance.ts'),
  checks: () => import('./answers/checks.ts'),
};

export type Module = Operation | QuestionGroup;
