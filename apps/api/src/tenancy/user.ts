import { Members } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { Field, ObjectType } from '@nestjs/graphql';
import { type RequestContext, RequestLoader } from '../graphql/request-loader';
import { Node } from '../node/node.type';

@ObjectType({ implements: Node })
export class User extends Node {
  @Field()
  email!: string;
}

interface Owned {
  userId: string;
}

@Injectable()
export class UserLoader {
  private readonly users = new RequestLoader(async (_actor, rows: Owned[]) => {
    const users = new Map(
      (await this.members.listReferencedUsers(rows)).map((user) => [user.id, user]),
    );
    return rows.map(({ userId }) => users.get(userId));
  });

  constructor(private readonly members: Members) {}

  /** The user whom a run, member or token belongs to. */
  loadForRow(context: RequestContext, row: Owned): User | Promise<User | undefined> {
    const { user } = context.actor;
    return row.userId === user.id ? user : this.users.load(context, row);
  }
}
