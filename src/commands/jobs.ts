import * as Type from "typebox/type";
import { NOTHING, operation } from "./operation.ts";

const OneJob = Type.Object({ jobId: Type.Integer({ minimum: 1 }) });

export const jobOperations = {
  get_jobs: operation(NOTHING, (_, { session }) => ({ jobs: session.backgroundJobs.list() })),
  get_job: operation(OneJob, ({ jobId }, { session }) => session.backgroundJobs.show(jobId)),
  stop_job: operation(OneJob, ({ jobId }, { session }) => session.backgroundJobs.stop(jobId)),
};
