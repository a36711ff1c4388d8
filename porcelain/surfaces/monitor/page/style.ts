import cards from "./styles/cards.css" with { type: "text" };
import details from "./styles/details.css" with { type: "text" };
import journey from "./styles/journey.css" with { type: "text" };
import live from "./styles/live.css" with { type: "text" };
import masthead from "./styles/masthead.css" with { type: "text" };
import narrow from "./styles/narrow.css" with { type: "text" };
import present from "./styles/present.css" with { type: "text" };
import theme from "./styles/theme.css" with { type: "text" };

/** A later sheet overrides an earlier one. */
export const STYLE: string = [theme, masthead, cards, present, journey, details, live, narrow].join("");
