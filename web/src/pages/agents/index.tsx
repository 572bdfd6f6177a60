import { Route, Switch } from "wouter";
import { NoSuchPage } from "../../ui/states";
import { AgentPage } from "./AgentPage";
import "./agents.css";
import { NewAgent } from "./NewAgent";
import { RunPage } from "./RunPage";
import { Section, SECTION_PATHS } from "./Section";
import { SuitePage } from "./SuitePage";

export default function Agents() {
  return (
    <Switch>
      <Route path="/agents/new" component={NewAgent} />
      <Route path="/agents/agent" component={AgentPage} />
      <Route path="/agents/suite" component={SuitePage} />
      <Route path="/agents/run" component={RunPage} />
      {SECTION_PATHS.map((path) => (
        <Route key={path} path={path} component={Section} />
      ))}
      <Route component={NoSuchPage} />
    </Switch>
  );
}
