export const addressesIn = (_command: string): { method: string; url: string }[] => [];
