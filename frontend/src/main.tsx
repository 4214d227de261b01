import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/global.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router";

import { queries } from "./api/queries";
import { router } from "./router";
import { theme } from "./shell/theme";

// The content security policy lets in only styles with this. Dialogs look for it by webpack's name.
const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
Object.assign(window, { __webpack_nonce__: nonce });

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} forceColorScheme="dark" getStyleNonce={() => nonce}>
    <QueryClientProvider client={queries}>
      <Notifications />
      <RouterProvider router={router} />
    </QueryClientProvider>
  </MantineProvider>,
);
