import { v5 } from 'uuid';

const NAMESPACE = '6f1d0c52-6a0e-4b0f-9d4e-2f3a8c5b7e19';

/** The same for the same text, in every release. */
export const uuidDerivedFrom = (text: string): string => v5(text, NAMESPACE);
