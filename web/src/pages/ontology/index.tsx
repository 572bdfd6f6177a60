import { Route, Switch } from "wouter";
import { NoSuchPage } from "../../ui/states";
import { Browse, ProposeFromLink } from "./Browse";
import { DriftPage } from "./Drift";
import { Import } from "./Import";
import { NodePage } from "./NodePage";
import "./ontology.css";
import { Review } from "./Review";

export default function Ontology() {
  return (
    <Switch>
      <Route path="/ontology" component={Browse} />
      <Route path="/ontology/new" component={ProposeFromLink} />
      <Route path="/ontology/node" component={NodePage} />
      <Route path="/ontology/review" component={Review} />
      <Route path="/ontology/drift" component={DriftPage} />
      <Route path="/ontology/import" component={Import} />
      <Route component={NoSuchPage} />
    </Switch>
  );
}
