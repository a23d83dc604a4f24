import { createContext } from 'react';

/** How much waits for the viewer. Every screen's tab title leads with it. */
export const TitleCount = createContext(0);
