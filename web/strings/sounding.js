// The words of the sounding.

export const en = {
  profilePanel: "Sounding",
  profileShown: "What the sounding shows",
  profileSkewT: "Skew-T",
  profileLevel: "Level of the sounding",
  profileCsv: "Download the sounding as CSV",
  profileEmpty: "There are no data at this place.",
  profileMember: (/** @type {number} */ number) => `member ${number}`,
  profileNames: { temperature: "Temperature", dew_point: "Dew point", wind: "Wind (kt)" },
  profileStandard: "standard",
};
