/** The first screens, each loaded late: `launch` must prepare the environment before React and Ink are loaded. */
export const screens = {
  home: async () => (await import("./home/home-screen.js")).HomeScreen,
  share: async () => (await import("./share/share-screen.js")).ShareScreen,
  editor: async () => (await import("./editor/editor-screen.js")).EditorScreen,
};
