export const THEMES = ['system', 'light', 'dark'] as const;
const KEY = 'holdpoint.theme';

type Theme = (typeof THEMES)[number];

export function readSavedTheme(): Theme {
  return THEMES.find((theme) => theme === localStorage.getItem(KEY)) ?? 'system';
}

export function saveTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  applyTheme(theme);
}

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}
