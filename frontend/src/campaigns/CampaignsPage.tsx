import { Button, Progress } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import { api, body } from "../api/client";
import { NewStudy, STUDY_TITLES } from "../ratings/NewStudy";
import { Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { capitalised, count, day } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Page, Section } from "../shell/Page";
import { TextLink } from "../shell/TextLink";
import { useTeam } from "../shell/useTeam";
import { NewCampaign } from "./NewCampaign";

export function Component() {
  const { team, teamSelect } = useTeam();
  const all = useQuery({
    queryKey: ["campaigns"],
    queryFn: () => body(api.GET("/api/campaigns/")),
  });
  const allStudies = useQuery({
    queryKey: ["rating studies"],
    queryFn: () => body(api.GET("/api/rating-studies/")),
  });
  const campaigns = all.data?.filter((each) => each.team === team);
  const studies = allStudies.data?.filter((each) => each.team === team);
  return (
    <Page title="Campaigns" actions={teamSelect}>
      <Section
        title="Cleansing"
        actions={
          <Dialog label="New campaign" size="xs" wide>
            {() => <NewCampaign team={team} />}
          </Dialog>
        }
      >
        {!campaigns ? (
          <Pending error={all.error} />
        ) : campaigns.length ? (
          <Grid
            rows={[
              ["Name", "Frames", "Owner", "Answered", ""],
              ...campaigns.map(({ id, name, state, frames, decided, ...rest }) => [
                rest.may_manage ? <TextLink to={`/campaigns/${id}`}>{name}</TextLink> : name,
                `${rest.version_title}: ${frames.toLocaleString("en")}`,
                rest.owner,
                <Progress
                  value={(100 * decided) / frames}
                  miw={100}
                  aria-label={`Progress of ${name}`}
                />,
                state === "open" ? (
                  <Button
                    component={Link}
                    to={`/campaigns/${id}/annotate`}
                    size="compact-sm"
                    variant="light"
                  >
                    Annotate
                  </Button>
                ) : (
                  capitalised(state)
                ),
              ]),
            ]}
          />
        ) : (
          <Empty>
            In a campaign, annotators tag the frames that are unfit to train on. Start one from a{" "}
            <TextLink to="/datasets">dataset</TextLink>.
          </Empty>
        )}
      </Section>
      <Section
        title="Rating studies"
        actions={
          <Dialog label="New rating study" size="xs" variant="default">
            {() => <NewStudy team={team} />}
          </Dialog>
        }
      >
        {!studies ? (
          <Pending error={allStudies.error} />
        ) : studies.length ? (
          <Grid
            rows={[
              ["Name", "Kind", "Raters", "Link expires"],
              ...studies.map((study) => [
                <TextLink to={`/rating-studies/${study.id}`}>{study.name}</TextLink>,
                STUDY_TITLES[study.kind],
                count(study.raters, "rater"),
                day(study.link_expires_at ?? ""),
              ]),
            ]}
          />
        ) : (
          <Empty>
            In a rating study, people with a link judge how real pictures or clips look, blind and
            in random order.
          </Empty>
        )}
      </Section>
    </Page>
  );
}
