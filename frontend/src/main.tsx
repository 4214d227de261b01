import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/global.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";

import { queries } from "./api/queries";
import { AnnotatePage } from "./campaigns/annotating/AnnotatePage";
import { CampaignPage } from "./campaigns/CampaignPage";
import { CampaignsPage } from "./campaigns/CampaignsPage";
import { DatasetPage } from "./datasets/DatasetPage";
import { DatasetsPage } from "./datasets/DatasetsPage";
import { InvitationPage } from "./entrance/InvitationPage";
import { ForgottenPage, PasswordPage, SetupPage, TurnedAwayPage } from "./entrance/pages";
import { ExchangePage } from "./exchange/ExchangePage";
import { CheckPage } from "./headsets/CheckPage";
import { HeadsetsPage } from "./headsets/HeadsetsPage";
import { JoinPage } from "./headsets/JoinPage";
import { ModelPage } from "./models/ModelPage";
import { ModelsPage } from "./models/ModelsPage";
import { RatePage } from "./ratings/RatePage";
import { NotFound, PageFailure, Pending } from "./shell/Failure";
import { Shell } from "./shell/Shell";
import { theme } from "./shell/theme";
import { StudioPage } from "./studio/StudioPage";
import { StudyPage } from "./study/StudyPage";
import { WorklistPage } from "./worklist/WorklistPage";

const router = createBrowserRouter([
  {
    ErrorBoundary: PageFailure,
    hydrateFallbackElement: <Pending />,
    children: [
      { path: "/setup", Component: SetupPage },
      { path: "/join", Component: JoinPage },
      { path: "/rate", Component: RatePage },
      { path: "/check", Component: CheckPage },
      { path: "/sessions/:id", lazy: () => import("./hologram/HologramPage") },
      { path: "/password", Component: PasswordPage },
      { path: "/forgotten", Component: ForgottenPage },
      { path: "/invitation", Component: InvitationPage },
      { path: "/turned-away", Component: TurnedAwayPage },
      {
        Component: Shell,
        children: [
          { index: true, Component: WorklistPage },
          { path: "/studies/:id", Component: StudyPage },
          { path: "/patients/:id", lazy: () => import("./study/PatientPage") },
          { path: "/clips/:id", lazy: () => import("./ultrasound/ClipPage") },
          { path: "/headsets", Component: HeadsetsPage },
          { path: "/exchange", Component: ExchangePage },
          { path: "/studio", Component: StudioPage },
          { path: "/simulators/:id", lazy: () => import("./studio/live/SimulatorPage") },
          { path: "/datasets", Component: DatasetsPage },
          { path: "/datasets/:id", Component: DatasetPage },
          { path: "/campaigns", Component: CampaignsPage },
          { path: "/campaigns/:id", Component: CampaignPage },
          { path: "/campaigns/:id/annotate", Component: AnnotatePage },
          { path: "/rating-studies/:id", lazy: () => import("./ratings/ResultsPage") },
          { path: "/models", Component: ModelsPage },
          { path: "/models/:id", Component: ModelPage },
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
