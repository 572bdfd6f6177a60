import { Route, Switch } from "wouter";
import { NoSuchPage } from "../../ui/states";
import { Connections } from "./Connections";
import { Grants } from "./Grants";
import { Roles } from "./Roles";
import { Tokens } from "./Tokens";
import { Users } from "./Users";

export default function Admin() {
  return (
    <Switch>
      <Route path="/admin" component={Users} />
      <Route path="/admin/roles" component={Roles} />
      <Route path="/admin/grants" component={Grants} />
      <Route path="/admin/tokens" component={Tokens} />
      <Route path="/admin/connections">
        <Connections models={false} />
      </Route>
      <Route path="/admin/models">
        <Connections models />
      </Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
