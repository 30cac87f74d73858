import { useState } from "react";
import type { FileOptions } from "../api/types";
import { Checkbox, SelectField, TextField, type Option } from "../ui/Field";

const FORMATS: Option<FileOptions["format"]>[] = [
  ["csv", "CSV"],
  ["tsv", "TSV"],
  ["jsonl", "JSON Lines"],
  ["parquet", "Parquet"],
  ["orc", "ORC"],
];
const DELIMITERS: Option<string | undefined>[] = [
  [",", "Comma"],
  ["\t", "Tab"],
  [";", "Semicolon"],
  ["|", "Vertical bar"],
  [" ", "Space"],
  ["\u0001", "Ctrl-A"],
];
const ENCODINGS: Option<string | undefined>[] = [
  ["UTF-8", "UTF-8"],
  ["UTF-16LE", "UTF-16, little-endian"],
  ["UTF-16BE", "UTF-16, big-endian"],
  ["WINDOWS-1252", "Western (Windows-1252)"],
  ["WINDOWS-1250", "Central European (Windows-1250)"],
  ["WINDOWS-1251", "Cyrillic (Windows-1251)"],
  ["ISO-8859-1", "Latin-1"],
  ["CP932", "Japanese (Shift JIS)"],
  ["GB18030", "Simplified Chinese (GB 18030)"],
  ["BIG5", "Traditional Chinese (Big5)"],
  ["CP949", "Korean (Windows-949)"],
];

function including<T>(options: Option<T>[], value: T): Option<T>[] {
  return options.some(([known]) => known === value)
    ? options
    : [[value, typeof value === "string" ? value : "Detect"], ...options];
}

interface FileSettingsProps {
  /** As detected, but for those that the user chose. */
  options: FileOptions;
  onChange: (part: FileOptions) => void;
}

export function FileSettings({ options, onChange }: FileSettingsProps) {
  const {
    format,
    delimiter,
    encoding,
    header = true,
    quotes = true,
    skipLines = 0,
    nullTexts,
  } = options;
  const [typedDelimiter, setTypedDelimiter] = useState<string>();
  const isText = format !== "parquet" && format !== "orc";
  const isDelimited = isText && format !== "jsonl";
  const chooseDelimiter = (chosen: string | undefined) => {
    setTypedDelimiter(chosen === "other" ? "" : undefined);
    if (chosen !== "other") onChange({ delimiter: chosen });
  };
  const typeDelimiter = (typed: string) => {
    setTypedDelimiter(typed);
    if (typed !== "") onChange({ delimiter: typed });
  };
  return (
    <>
      <div className="import-fields">
        <SelectField
          label="Format"
          options={including(FORMATS, format)}
          value={format}
          onChange={(to) => onChange({ format: to })}
        />
        {isText && (
          <SelectField
            label="Encoding"
            options={including(ENCODINGS, encoding)}
            value={encoding}
            onChange={(to) => onChange({ encoding: to })}
          />
        )}
        {isDelimited && (
          <>
            <SelectField
              label="Delimiter"
              options={[...including(DELIMITERS, delimiter), ["other", "Other…"]]}
              value={typedDelimiter === undefined ? delimiter : "other"}
              onChange={chooseDelimiter}
            />
            {typedDelimiter !== undefined && (
              <TextField
                label="Character"
                maxLength={1}
                value={typedDelimiter}
                onChange={typeDelimiter}
              />
            )}
            <TextField
              label="Lines to skip first"
              type="number"
              min={0}
              value={String(skipLines)}
              onChange={(to) => onChange({ skipLines: Math.max(Math.trunc(Number(to)), 0) })}
            />
            <TextField
              label="Text that means NULL"
              placeholder="Optional"
              value={nullTexts?.[0] ?? ""}
              onChange={(to) => onChange({ nullTexts: to === "" ? undefined : [to] })}
            />
          </>
        )}
      </div>
      {isDelimited && (
        <div className="row wrap import-checks">
          <Checkbox
            label="The first line is a header"
            value={header}
            onChange={(to) => onChange({ header: to })}
          />
          <Checkbox
            label="Fields may be in double quotes"
            value={quotes}
            onChange={(to) => onChange({ quotes: to })}
          />
        </div>
      )}
    </>
  );
}
