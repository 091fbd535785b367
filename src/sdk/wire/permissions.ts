/** The levels that a secret link can give, from the least to the most. */
export const LINK_PERMISSIONS = ["view", "preview", "edit"] as const;

/** The levels that a person or a group can be given, from the least to the most. */
export const PERMISSIONS = [...LINK_PERMISSIONS, "manage"] as const;

export type LinkPermission = (typeof LINK_PERMISSIONS)[number];
export type Permission = (typeof PERMISSIONS)[number];
