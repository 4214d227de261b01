import { createBrowserRouter } from "react-router";

import { InvitationPage } from "./entrance/InvitationPage";
import { ForgottenPage, PasswordPage, SetupPage, TurnedAwayPage } from "./entrance/pages";
import { NotFound, PageFailure, Pending } from "./shell/Failure";
import { Shell } from "./shell/Shell";
import { prefetchStudy, StudyPage } from "./study/StudyPage";
import { WorklistPage } from "./worklist/WorklistPage";

/** A lazy page exports `Component`. It is loaded on its first visit, so that a study opens sooner. */
export const router = createBrowserRouter([
  {
    ErrorBoundary: PageFailure,
    hydrateFallbackElement: <Pending />,
    children: [
      { path: "/setup", Component: SetupPage },
      { path: "/join", lazy: () => import("./headsets/JoinPage") },
      { path: "/rate", lazy: () => import("./ratings/RatePage") },
      { path: "/check", lazy: () => import("./headsets/CheckPage") },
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
          { path: "/headsets", lazy: () => import("./headsets/HeadsetsPage") },
          { path: "/exchange", lazy: () => import("./exchange/ExchangePage") },
          { path: "/studio", lazy: () => import("./studio/StudioPage") },
          { path: "/simulators/:id", lazy: () => import("./studio/live/SimulatorPage") },
          { path: "/datasets", lazy: () => import("./datasets/DatasetsPage") },
          { path: "/datasets/:id", lazy: () => import("./datasets/DatasetPage") },
          { path: "/campaigns", lazy: () => import("./campaigns/CampaignsPage") },
          { path: "/campaigns/:id", lazy: () => import("./campaigns/CampaignPage") },
          {
            path: "/campaigns/:id/annotate",
            lazy: () => import("./campaigns/annotating/AnnotatePage"),
          },
          { path: "/rating-studies/:id", lazy: () => import("./ratings/ResultsPage") },
          { path: "/models", lazy: () => import("./models/ModelsPage") },
          { path: "/models/:id", lazy: () => import("./models/ModelPage") },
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
