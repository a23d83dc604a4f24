import type { Pool } from 'pg';
import type { Message } from './bare-agent';

const INSERT = `INSERT INTO steps
  SELECT * FROM unnest($1::uuid[], $2::integer[], $3::boolean[], $4::text[])`;
const READ = 'SELECT message FROM steps WHERE run = $1 ORDER BY number';

interface Step {
  run: string;
  number: number;
  isLast: boolean;
  message: Message;
}

/** What arrives during one commit goes into the next. */
export class StepLog {
  #waiting: Step[] = [];
  #nextCommit: Promise<void> = Promise.resolve();

  constructor(private readonly database: Pool) {}

  append(step: Step): Promise<void> {
    if (this.#waiting.push(step) === 1) {
      this.#nextCommit = this.#nextCommit.then(() => this.#commit());
    }
    return this.#nextCommit;
  }

  async read(run: string): Promise<Message[]> {
    const { rows } = await this.database.query({ name: 'read', text: READ, values: [run] });
    return rows.map(({ message }) => JSON.parse(message));
  }

  async #commit(): Promise<void> {
    const steps = this.#waiting.splice(0);
    const values = [
      steps.map(({ run }) => run),
      steps.map(({ number }) => number),
      steps.map(({ isLast }) => isLast),
      steps.map(({ message }) => JSON.stringify(message)),
    ];
    await this.database.query({ name: 'insert', text: INSERT, values });
  }
}
