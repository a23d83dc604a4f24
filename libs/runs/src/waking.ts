/** How long a job may go unclaimed before the sweep sends another. SQL intervals. */
export const FIRST_REWAKE = `interval '2 seconds'`;
export const LONGEST_REWAKE = `interval '15 seconds'`;
