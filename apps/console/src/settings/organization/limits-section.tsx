import { graphql } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { formatCount, formatUsd } from '../../ui/format';
import { Card, Section } from '../../ui/page';
import { Loaded, Notice } from '../../ui/states';
import { Fields, Labelled } from '../../ui/value';

const Limits = graphql(`
  query Limits {
    viewer {
      organization {
        monthlyCostUsd
        isMonthlyCostPartial
        limits {
          maxConcurrentRuns
          maxMonthlyCostUsd
        }
      }
    }
  }
`);

export function LimitsSection() {
  const query = useGraphql(Limits, {});
  return (
    <Section
      title="Limits"
      description="Whoever operates this server sets them. A month is a calendar month in UTC."
    >
      <Loaded query={query}>
        {({ viewer: { organization } }) => {
          const { maxConcurrentRuns: runs, maxMonthlyCostUsd: usd } = organization.limits;
          return (
            <Card>
              <Fields>
                <Labelled label="Runs at once">
                  {runs === null ? 'No limit' : formatCount(runs)}
                </Labelled>
                <Labelled label="Monthly limit">
                  {usd === null ? 'No limit' : formatUsd(usd)}
                </Labelled>
                <Labelled label="Spent this month">
                  {formatUsd(organization.monthlyCostUsd)}
                  {organization.isMonthlyCostPartial && ', plus calls that had no price'}
                </Labelled>
              </Fields>
              {usd !== null && organization.monthlyCostUsd >= usd && (
                <Notice tone="warning">
                  The monthly limit is spent. Runs are suspended until it is raised or the month
                  ends.
                </Notice>
              )}
            </Card>
          );
        }}
      </Loaded>
    </Section>
  );
}
