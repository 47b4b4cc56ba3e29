// The calls of publishers and consumers.

import { readArchive } from '../../archive/read.ts';
import { consumersOf, forgetConsumer, resetConsumer } from '../../follow/consumers.ts';
import { entriesPage } from '../../follow/entries.ts';
import { framesPage } from '../../follow/publisher.ts';
import { tracksOf } from '../../follow/tracks.ts';
import { readRecording } from '../../operations/import/recordings.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  frames: (request, job) => readArchive(request.file, (snapshot) => framesPage(snapshot, request, job.encoders)),
  tracks: (request, job) => readArchive(request.file, (snapshot) => tracksOf(snapshot, request, job)),
  entries: (request, job) => readArchive(request.file, (snapshot) => entriesPage(snapshot, request, job)),
  consumers: ({ file }, job) => readRecording(file, job, (snapshot) => consumersOf(snapshot, job.encoders)),
  resetConsumer: (request, job) =>
    readArchive(request.file, (snapshot) => resetConsumer(snapshot, request, job.encoders)),
  forgetConsumer: ({ file, name }, job) =>
    readArchive(file, (snapshot) => forgetConsumer(snapshot, name, job.encoders)),
} satisfies Partial<Handlers>;
