import { NoSuchPage } from "../../ui/states";

export default function Data() {
  return <NoSuchPage />;
}
