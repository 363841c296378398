// The tab groups, in order. Each directory's index.js declares its own views.
//
// A group is {id, label, views}, and may have `renderBanner({state, refresh})`, whose nodes are
// shown and printed above the results of each of its calculation views.
//
// Every view has {id, tabLabel}, and may have `stylesheets`, a list of URLs. It is either a
// calculation (see core/calculation.js), or has `mount(main, {values, state})`, which renders it
// and returns the function that closes it. `values` are the link's, or null.

import files from "./batch/index.js";
import frp from "./frp/index.js";
import sfrc from "./sfrc/index.js";

export const GROUPS = [sfrc, frp, files];
