import { useId } from "react";
import type { Preview } from "../api/types";
import { ValueText } from "../grid/ValueText";
import { Checkbox } from "../ui/Field";

const SHOWN_ROWS = 8;
const TYPES = [
  "string",
  "bigint",
  "int",
  "double",
  "decimal(10,2)",
  "boolean",
  "date",
  "timestamp",
];

/** What the user has changed in one of the preview's columns. */
export interface ColumnEdit {
  name?: string;
  type?: string;
}

export interface ColumnChoices {
  edits: Partial<Record<number, ColumnEdit>>;
  /** Positions, in the order that they were ticked. */
  key: number[];
}

interface ColumnSettingsProps {
  preview: Preview;
  choices: ColumnChoices;
  onChange: (choices: ColumnChoices) => void;
}

/** The first rows, under a heading in which each column is named, typed and made a key. */
export function ColumnSettings({
  preview: { columns, rows },
  choices: { edits, key },
  onChange,
}: ColumnSettingsProps) {
  const types = useId();
  const edit = (index: number, part: ColumnEdit) =>
    onChange({ key, edits: { ...edits, [index]: { ...edits[index], ...part } } });
  return (
    <div className="card">
      <datalist id={types}>
        {TYPES.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
      <table className="list import-preview" aria-label="Preview">
        <thead>
          <tr>
            {columns.map(({ name, type }, index) => (
              <th key={index} aria-label={name}>
                <input
                  aria-label={`Name of ${name}`}
                  required
                  spellCheck={false}
                  value={edits[index]?.name ?? name}
                  onChange={(event) => edit(index, { name: event.target.value })}
                />
                <input
                  aria-label={`Type of ${name}`}
                  list={types}
                  placeholder={`${type} (detected)`}
                  spellCheck={false}
                  value={edits[index]?.type ?? ""}
                  onChange={(event) => edit(index, { type: event.target.value })}
                />
                <Checkbox
                  label={
                    key.length > 1 && key.includes(index)
                      ? `Row key, part ${key.indexOf(index) + 1}`
                      : "Row key"
                  }
                  value={key.includes(index)}
                  onChange={(ticked) =>
                    onChange({
                      edits,
                      key: ticked ? [...key, index] : key.filter((other) => other !== index),
                    })
                  }
                />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, SHOWN_ROWS).map((row, line) => (
            <tr key={line}>
              {row.map((value, index) => (
                <td key={index} className="mono">
                  <ValueText value={value} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && (
        <p className="grid-note">The file has no rows, so the table will be empty.</p>
      )}
    </div>
  );
}
