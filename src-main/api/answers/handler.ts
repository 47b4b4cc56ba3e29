import type { Question, Request, Result } from '../../contract/calls.ts';
import type { Job } from '../../operations/support/job.ts';

export type Handler<In, Out> = (request: In, job: Job) => Out | Promise<Out>;
export type Handlers = { [Name in Question]: Handler<Request<Name>, Result<Name>> };
