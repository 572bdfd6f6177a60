import { NoSuchPage } from "../../ui/states";

export default function Ontology() {
  return <NoSuchPage />;
}
