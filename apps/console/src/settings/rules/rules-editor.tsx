import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { useBlocker } from 'react-router';
import { graphql } from '../../api/graphql';
import { request } from '../../api/request';
import { useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { ConflictNotice } from '../../ui/conflict-notice';
import { Confirm } from '../../ui/dialog';
import { Form, Select, readFormText } from '../../ui/form';
import { formatCount } from '../../ui/format';
import { Actions } from '../../ui/page';
import { Notice } from '../../ui/states';
import { parseRuleProblems, type Rule } from './rule';
import { toDraft, type RuleDraft, toRule } from './rule-draft';
import { RuleForm } from './rule-form';
import { PreviewRules, RulesPreview } from './rules-preview';
import styles from './rules.module.css';

const SetRules = graphql(`
  mutation SetRules($input: SetOrganizationRulesInput!) {
    setOrganizationRules(input: $input) {
      __typename
    }
  }
`);

const NEW_RULE: Rule = { action: 'ask' };

interface RulesEditorProps {
  saved: Rule[];
  version: string;
  agentNames: string[];
  onClose: () => void;
}

export function RulesEditor({ saved, version, agentNames, onClose }: RulesEditorProps) {
  const organizationId = useViewer().organization.id;
  const [original] = useState(saved);
  const [first] = useState(() => (saved.length > 0 ? saved : [NEW_RULE]).map(toDraft));
  const [drafts, setDrafts] = useState(first);
  const [isConfirming, setConfirming] = useState(false);
  const nextKey = useRef(first.length);
  const form = useRef<HTMLFormElement>(null);
  const leaving = useBlocker(drafts !== first);

  const rules = drafts.map(toRule);
  const save = useVersionedChange(SetRules, version);
  const preview = useMutation({
    mutationFn: (agentName: string | null) =>
      request(PreviewRules, { input: { organizationId, rules, agentName } }),
  });
  const error = save.error ?? preview.error;
  const problems = parseRuleProblems(error?.message);
  const removed = original.filter((_, at) => !drafts.some(({ key }) => key === at)).length;

  useEffect(() => {
    form.current?.querySelector<HTMLElement>('[aria-invalid]')?.focus();
  }, [error]);

  /** A preview or a refusal is about the list as it was. */
  function change(next: RuleDraft[]) {
    setDrafts(next);
    preview.reset();
    save.reset();
  }

  function tryRules(data: FormData) {
    save.reset();
    preview.mutate(readFormText(data, 'agent') || null);
  }

  function saveRules() {
    save.mutate(
      { input: { organizationId, rules } },
      { onSuccess: onClose, onError: () => setConfirming(false) },
    );
  }

  return (
    <>
      <Form ref={form} onSubmit={tryRules}>
        {drafts.map((draft, at) => (
          <RuleForm
            key={draft.key}
            title={`Rule ${at + 1}`}
            draft={draft}
            errors={problems.byRule.get(at)}
            onChange={(changed) => change(drafts.with(at, changed))}
            onRemove={() => change(drafts.toSpliced(at, 1))}
          />
        ))}
        {problems.general.length > 0 && <Notice tone="danger">{problems.general.join(' ')}</Notice>}
        <ConflictNotice conflict={save.conflict} />
        <div className={styles.footer}>
          <Button onClick={() => change([...drafts, toDraft(NEW_RULE, nextKey.current++)])}>
            <Plus /> Add a rule
          </Button>
          <Actions>
            <Select name="agent" aria-label="Agent to preview" onChange={preview.reset}>
              <option value="">All agents</option>
              {agentNames.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
            <Button type="submit" isBusy={preview.isPending}>
              Preview on past calls
            </Button>
            <Button variant="ghost" onClick={onClose}>
              Discard changes
            </Button>
            <Button
              variant="primary"
              isBusy={save.isPending}
              onClick={removed > 0 ? () => setConfirming(true) : saveRules}
            >
              Save rules
            </Button>
          </Actions>
        </div>
      </Form>
      {preview.data && <RulesPreview preview={preview.data.previewRules} />}
      {isConfirming && (
        <Confirm
          title={`Remove ${formatCount(removed, 'rule')}?`}
          description="Calls that no other rule covers will then run without anybody being asked."
          action="Remove and save"
          change={{ isPending: save.isPending, error: null }}
          onConfirm={saveRules}
          onClose={() => setConfirming(false)}
        />
      )}
      {leaving.state === 'blocked' && (
        <Confirm
          title="Leave without saving?"
          description="Your changes to the rules will be lost."
          action="Leave"
          change={{ isPending: false, error: null }}
          onConfirm={leaving.proceed}
          onClose={leaving.reset}
        />
      )}
    </>
  );
}
