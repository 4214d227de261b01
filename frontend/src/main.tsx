import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/global.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";

import { queries } from "./api/queries";
import { InvitationPage } from "./entrance/InvitationPage";
import { ForgottenPage, PasswordPage, SetupPage, TurnedAwayPage } from "./entrance/pages";
import { NotFound, PageFailure, Pending } from "./shell/Failure";
import { Shell } from "./shell/Shell";
import { theme } from "./shell/theme";
import { prefetchStudy, StudyPage } from "./study/StudyPage";
import { WorklistPage } from "./worklist/WorklistPage";

/** Loaded on the first visit, so that the worklist and a study open sooner. */
function page<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
) {
  return async () => ({ Component: (await load())[name] });
}

const router = createBrowserRouter([
  {
    ErrorBoundary: PageFailure,
    hydrateFallbackElement: <Pending />,
    children: [
      { path: "/setup", Component: SetupPage },
      { path: "/join", lazy: page(() => import("./headsets/JoinPage"), "JoinPage") },
      { path: "/rate", lazy: page(() => import("./ratings/RatePage"), "RatePage") },
      { path: "/check", lazy: page(() => import("./headsets/CheckPage"), "CheckPage") },
      { path: "/sessions/:id", lazy: () => import("./hologram/HologramPage") },
      { path: "/password", Component: PasswordPage },
      { path: "/forgotten", Component: ForgottenPage },
      { path: "/invitation", Component: InvitationPage },
      { path: "/turned-away", Component: TurnedAwayPage },
      {
        Component: Shell,
        children: [
          { index: true, Component: WorklistPage },
          { path: "/studies/:id", Component: StudyPage, loader: prefetchStudy },
          { path: "/patients/:id", lazy: () => import("./study/PatientPage") },
          { path: "/clips/:id", lazy: () => import("./ultrasound/ClipPage") },
          {
            path: "/headsets",
            lazy: page(() => import("./headsets/HeadsetsPage"), "HeadsetsPage"),
          },
          {
            path: "/exchange",
            lazy: page(() => import("./exchange/ExchangePage"), "ExchangePage"),
          },
          { path: "/studio", lazy: page(() => import("./studio/StudioPage"), "StudioPage") },
          { path: "/simulators/:id", lazy: () => import("./studio/live/SimulatorPage") },
          {
            path: "/datasets",
            lazy: page(() => import("./datasets/DatasetsPage"), "DatasetsPage"),
          },
          {
            path: "/datasets/:id",
            lazy: page(() => import("./datasets/DatasetPage"), "DatasetPage"),
          },
          {
            path: "/campaigns",
            lazy: page(() => import("./campaigns/CampaignsPage"), "CampaignsPage"),
          },
          {
            path: "/campaigns/:id",
            lazy: page(() => import("./campaigns/CampaignPage"), "CampaignPage"),
          },
          {
            path: "/campaigns/:id/annotate",
            lazy: page(() => import("./campaigns/annotating/AnnotatePage"), "AnnotatePage"),
          },
          { path: "/rating-studies/:id", lazy: () => import("./ratings/ResultsPage") },
          { path: "/models", lazy: page(() => import("./models/ModelsPage"), "ModelsPage") },
          { path: "/models/:id", lazy: page(() => import("./models/ModelPage"), "ModelPage") },
          { path: "/runs/:id", lazy: () => import("./models/RunPage") },
          { path: "/account", lazy: () => import("./account/AccountPage") },
          { path: "/people", lazy: () => import("./people/PeoplePage") },
          { path: "/audit", lazy: () => import("./audit/AuditPage") },
          { path: "/operation", lazy: () => import("./operation/OperationPage") },
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);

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
