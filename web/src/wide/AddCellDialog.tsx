import { useState } from "react";
import type { Bytes, WideTableEntry } from "../api/types";
import { ActionDialog } from "../ui/Dialog";
import { asOptions, SelectField } from "../ui/Field";
import type { CellName, Cells } from "./api";
import { BytesField, bytesOf, NO_BYTES, startTyping } from "./BytesField";

interface AddCellDialogProps {
  table: WideTableEntry;
  cells: Cells;
  row: Bytes;
  onAdded: (cell: CellName) => void;
  onClose: () => void;
}

export function AddCellDialog({ table, cells, row, onAdded, onClose }: AddCellDialogProps) {
  const families = table.families.map(({ name }) => name);
  const [key, setKey] = useState(startTyping(row));
  const [family, setFamily] = useState(families[0] ?? "");
  const [qualifier, setQualifier] = useState(NO_BYTES);
  const [value, setValue] = useState(NO_BYTES);
  const add = async () => {
    const cell = { row: bytesOf(key), family, qualifier: bytesOf(qualifier) };
    await cells.put({ ...cell, value: bytesOf(value) });
    onAdded(cell);
  };
  return (
    <ActionDialog title={`Add a cell to ${table.name}`} verb="Add" action={add} onClose={onClose}>
      <BytesField label="Row key" value={key} onChange={setKey} />
      <SelectField
        label="Family"
        options={asOptions(families)}
        value={family}
        onChange={setFamily}
      />
      <BytesField label="Qualifier" value={qualifier} onChange={setQualifier} />
      <BytesField label="Value" rows={3} value={value} onChange={setValue} />
    </ActionDialog>
  );
}
