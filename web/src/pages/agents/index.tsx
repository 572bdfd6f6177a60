import { NoSuchPage } from "../../ui/states";

export default function Agents() {
  return <NoSuchPage />;
}
