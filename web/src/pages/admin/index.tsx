import { NoSuchPage } from "../../ui/states";

export default function Admin() {
  return <NoSuchPage />;
}
