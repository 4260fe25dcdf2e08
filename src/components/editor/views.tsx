import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { AutocompleteItem } from "../../protocol/completion.ts";
import { oneLine } from "../../terminal/text.ts";
import { firstInView, List, type ListItem, type ListProps } from "../list.tsx";
import { restoreCursor } from "../render.tsx";
import { muted } from "../theme.ts";

/** The rows fit already, so a key's echo need not wait for Ink's layout. */
export function besideMark(mark: string, rows: string[]): string[] {
  return rows.map((row, index) => {
    const margin = index === 0 && mark ? mark : " ";
    return restoreCursor(`${margin} ${row}`.trimEnd());
  });
}

interface SuggestionPage extends Pick<ListProps, "items" | "selected"> {
  /** Empty when every suggestion is in view. */
  counter: string;
}

/** The suggestions around the selected one, in at most `room` rows. */
export function pageOf(all: AutocompleteItem[], selected: number, room: number): SuggestionPage {
  const from = firstInView(selected, all.length, room);
  return {
    items: all.slice(from, from + room).map(listItemOf),
    selected: selected - from,
    counter: all.length > room ? muted(`  ${selected + 1}/${all.length}`) : "",
  };
}

function listItemOf({ label, value, description = "" }: AutocompleteItem): ListItem {
  return { label: oneLine(label ?? value), detail: oneLine(description) };
}

export function Suggestions({ page, width }: { page: SuggestionPage; width: number }): ReactNode {
  return (
    <Box flexDirection="column">
      <List items={page.items} selected={page.selected} width={width} />
      {page.counter && <Text>{page.counter}</Text>}
    </Box>
  );
}
