export const IS_ALIVE = `beat_at > now() - lease_ms * interval '1 millisecond'`;

/** Silent for too short a time for an outage to have cost any other worker its lease. */
export const isInContact = (worker: string) =>
  `${worker}.beat_at > now() - ${worker}.lease_ms * interval '0.6 millisecond'`;
