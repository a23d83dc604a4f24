export interface Finding {
  check: 'settings' | 'database' | 'redis' | 'workers' | 'agents' | 'backends';
  status: 'ok' | 'skipped' | 'warning' | 'failed';
  message: string;
  fix?: string;
}

export function collectFindings(check: Finding['check']) {
  const as =
    (status: Finding['status']) =>
    (message: string, fix?: string): Finding => ({ check, status, message, fix });
  return { ok: as('ok'), skipped: as('skipped'), warning: as('warning'), failed: as('failed') };
}
