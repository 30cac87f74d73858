import { useDatabaseNames } from "../api/catalog";
import { asOptions, SelectField } from "../ui/Field";

interface DatabaseSelectProps {
  value: string;
  inline?: boolean;
  onChange: (database: string) => void;
}

export function DatabaseSelect(props: DatabaseSelectProps) {
  const names = useDatabaseNames();
  // One that has been dropped stays in view, as it explains the errors that follow.
  const options = asOptions(names.includes(props.value) ? names : [props.value, ...names]);
  return <SelectField label="Database" options={options} {...props} />;
}
