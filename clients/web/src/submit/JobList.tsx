import { type Client, type Job, Job_State } from "@grnforge/client";
import { useEffect, useState } from "preact/hooks";
import { methodsOf, titleOf } from "../explore/source.js";
import { moment, percent } from "../ui/format.js";
import { Grid } from "../ui/Grid.js";
import { Problem, useAction, Waiting } from "../ui/load.js";

const refreshMilliseconds = 2000;

export function JobList({ client }: { client: Client }) {
  const [jobs, setJobs] = useState<Job[]>();
  const action = useAction();
  async function list() {
    const all: Job[] = [];
    let pageToken = "";
    do {
      const page = await client.gateway.listJobs({ pageSize: 1000, pageToken });
      all.push(...page.jobs);
      pageToken = page.nextPageToken;
    } while (pageToken);
    setJobs(all);
  }
  useEffect(() => {
    if (jobs?.every((job) => job.state !== Job_State.RUNNING)) return;
    const timer = setTimeout(() => list().catch(() => action.run(list)), jobs ? refreshMilliseconds : 0);
    return () => clearTimeout(timer);
  }, [jobs]);

  function remove(job: Job) {
    if (confirm(`Delete the job on ${titleOf(job)}, with its result?`))
      action.run(() => client.gateway.deleteJob({ name: job.name }).then(list));
  }
  const row = (job: Job) => [
    <a href={`#${job.name}`}>
      <bdi>{titleOf(job)}</bdi>
    </a>,
    methodsOf(job),
    <span class={`state ${Job_State[job.state].toLowerCase()}`}>
      {Job_State[job.state].toLowerCase()} {job.state === Job_State.RUNNING && percent(job.progress?.fraction ?? 0)}
    </span>,
    moment(job.createTime),
    moment(job.expireTime),
    <button class="link" aria-label={`Delete the job on ${titleOf(job)}`} onClick={() => remove(job)}>
      Delete
    </button>,
  ];
  return (
    <>
      <h1 class="title">Jobs</h1>
      <section class="card roomy">
        <Problem error={action.error} />
        {!jobs && !action.error && <Waiting text="Listing…" />}
        {jobs?.length === 0 && (
          <p class="quiet">
            There are none yet. <a href="#">Infer a network.</a>
          </p>
        )}
        {!!jobs?.length && (
          <Grid
            label="Jobs"
            headings={["Data", "Method", "State", "Started", "Kept until", ""]}
            rows={jobs.length}
            pageRows={20}
            row={(i) => row(jobs[i])}
          />
        )}
      </section>
    </>
  );
}
