// What `signing.ts` loads.

export { runSigned, withSigning } from '../operations/sign/signed-job.ts';
export { annotate, planAnnotate } from '../operations/sign/annotate.ts';
export { planSign, sign } from '../operations/sign/sign.ts';
export { checkSignature } from '../provenance/check.ts';
export { notesIn } from '../provenance/notes.ts';
export { distrustKey, trustedKeys, trustKey } from '../provenance/trust.ts';
export { verdictOn } from '../provenance/verdict.ts';
