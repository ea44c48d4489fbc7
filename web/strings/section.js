// The words of sections, and of the tools and handles that place them.

export const en = {
  section: {
    name: "Vertical section",
    draw: "Draw a section",
    drawHint: "Click or tap the map for each waypoint",
    noRoom: "Remove a layer to make room for the section",
    pole: "Place a sounding",
    poleHint: "Click or tap the map where the sounding is to stand",
    distance: "Distance (km)",
    level: "Level of the horizontal section",
    /** @type {Record<string, (place: string) => string>} */
    handles: {
      level: (level) => `${level}. Drag it up or down`,
      waypoint: (place) => `Waypoint ${place}. Drag to move it; double-click or press Delete to remove it`,
      between: (leg) => `Add a waypoint to ${leg}`,
      pole: (place) => `Sounding at ${place}. Drag to move it`,
    },
    /** @type {Record<string, string | undefined>} */
    gaps: {
      ground: "Below the ground",
      no_data: "No data",
      no_echo: "No echo",
      cone_of_silence: "Cone of silence",
      range_folded: "Range folded",
    },
  },
};
