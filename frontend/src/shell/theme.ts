import { createTheme } from "@mantine/core";

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: "600" },
  primaryColor: "accent",
  primaryShade: 5,
  autoContrast: true,
  defaultRadius: "md",
  components: {
    Modal: {
      defaultProps: {
        closeButtonProps: { "aria-label": "Close" },
        // Its header would pass for a second banner of the page.
        attributes: { header: { role: "none" } },
      },
    },
    Menu: { defaultProps: { withInitialFocusPlaceholder: false } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
  },
  colors: {
    // prettier-ignore
    accent: ["#e3fdf9", "#c5f7ef", "#9af0e3", "#6ee7d5", "#4fe0cb", "#38d9c4", "#24bfab", "#179c8b", "#0f7a6d", "#095a50"],
    // prettier-ignore
    dark: ["#dde3ea", "#b8c1cc", "#939eac", "#828d9b", "#323b47", "#262e38", "#181e26", "#0f1319", "#0a0d12", "#05070a"],
  },
});

/** For the lesser buttons of a page. */
export const LESSER = { size: "compact-sm", variant: "default" };

export const SERIES_COLOURS = [
  "accent.5",
  "orange.4",
  "violet.4",
  "yellow.3",
  "pink.4",
  "blue.4",
  "lime.4",
];
