import { NoSuchPage } from "../../ui/states";

export default function Ask() {
  return <NoSuchPage />;
}
