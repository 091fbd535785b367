export const openHome = undefined;
