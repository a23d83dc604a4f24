import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useChange, useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Confirm } from '../../ui/dialog';
import { Card, Section } from '../../ui/page';
import { NextPage, Pager, usePages } from '../../ui/pager';
import { Empty, Loaded } from '../../ui/states';
import { ActionsHeading, Table } from '../../ui/table';
import { Time, useClock } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { NewToken } from './new-token';

const Tokens = graphql(
  `
    query Tokens($after: CursorKey) {
      viewer {
        organization {
          tokens(first: 20, after: $after) {
            edges {
              node {
                id
                name
                createdAt
                expiresAt
                viewerCanRevoke
                user {
                  email
                }
              }
            }
            pageInfo {
              ...NextPage
            }
          }
        }
      }
    }
  `,
  [NextPage],
);

const Revoke = graphql(`
  mutation RevokeToken($input: RevokeTokenInput!) {
    revokeToken(input: $input) {
      tokenId
    }
  }
`);

type Token = ResultOf<typeof Tokens>['viewer']['organization']['tokens']['edges'][number]['node'];

export function TokensTab() {
  const pages = usePages();
  const query = useGraphql(Tokens, { after: pages.after }, { keepsPrevious: true });
  const [isCreating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<Token>();
  const whose = isAdmin(useViewer()) ? "These are everyone's." : 'These are your own.';
  return (
    <Section
      title="Tokens"
      description={`A token lets a program or the command line act as the member who made it. ${whose}`}
      actions={
        <Button variant="primary" onClick={() => setCreating(true)}>
          <Plus /> New token
        </Button>
      }
    >
      <Loaded query={query}>
        {({ viewer }) => {
          const { edges, pageInfo } = viewer.organization.tokens;
          return (
            <>
              <TokenTable tokens={edges.map(({ node }) => node)} onRevoke={setRevoking} />
              <Pager pages={pages} pageInfo={pageInfo} />
            </>
          );
        }}
      </Loaded>
      {isCreating && <NewToken onClose={() => setCreating(false)} />}
      {revoking && <RevokeToken token={revoking} onClose={() => setRevoking(undefined)} />}
    </Section>
  );
}

function TokenTable({ tokens, onRevoke }: { tokens: Token[]; onRevoke: (token: Token) => void }) {
  if (tokens.length === 0) {
    return (
      <Card>
        <Empty icon={KeyRound} title="No tokens">
          Make one to use the API or the holdpoint command.
        </Empty>
      </Card>
    );
  }
  return (
    <Table label="Tokens">
      <thead>
        <tr>
          <th>Name</th>
          <th data-wide>Created</th>
          <th>Expires</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <tr key={token.id}>
            <th scope="row">
              <Visible>{token.name}</Visible>
              <div className={styles.note}>{token.user.email}</div>
            </th>
            <td data-wide>
              <Time at={token.createdAt} />
            </td>
            <td>{token.expiresAt ? <Expiry at={token.expiresAt} /> : 'Never'}</td>
            <td>
              {token.viewerCanRevoke && (
                <div className={styles.buttons}>
                  <Button
                    variant="ghost"
                    size="small"
                    aria-label={`Revoke ${token.name}`}
                    onClick={() => onRevoke(token)}
                  >
                    Revoke
                  </Button>
                </div>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Expiry({ at }: { at: string }) {
  return useClock((now) => Date.parse(at) <= now) ? <Badge>Expired</Badge> : <Time at={at} />;
}

function RevokeToken({ token, onClose }: { token: Token; onClose: () => void }) {
  const revoke = useChange(Revoke);
  return (
    <Confirm
      title={`Revoke “${token.name}”?`}
      description={`Whatever uses it can no longer act as ${token.user.email}. This cannot be undone.`}
      action="Revoke token"
      change={revoke}
      onConfirm={() => revoke.mutate({ input: { tokenId: token.id } }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
