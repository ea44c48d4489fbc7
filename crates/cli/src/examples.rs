//! What `--help` ends with.

pub const ALL: &str = "Examples:
  skybrick view                           # the built-in demo
  skybrick view gfs                       # today's weather; `skybrick sources` lists more
  skybrick view forecast.grib2            # a file, or a folder of them
  skybrick convert run/ -o bricks
  skybrick site bricks -o public          # a folder for any static host
  skybrick help convert                   # each command has examples";

pub const VIEW: &str = "Examples:
  skybrick view                           # the built-in demo
  skybrick view gfs                       # the newest run
  skybrick view nexrad:KTLX               # the last hour, as a loop
  skybrick view nexrad:KTLX hrrr          # the same, with a model in the scene
  skybrick view forecast.grib2 --bbox -30,35,40,70
  skybrick view KTLX20130520_201643_V06   # a radar volume
  skybrick view bricks --no-open          # a dataset, as it is";

pub const CONVERT: &str = "Examples:
  skybrick convert run/ -o bricks
  skybrick convert step-006.grib2 -o bricks      # adds a time; such jobs may run at once
  skybrick convert era5.nc -o bricks --variables t,wind_speed --levels 850..200
  skybrick convert ifs -o bricks --run 2026-12-01T00 --steps 0..72/6
  skybrick convert new-scan -o loop --keep 3h    # drops what is older than 3 hours
  skybrick convert corrected.grib2 -o bricks --replace";

pub const INFO: &str = "Examples:
  skybrick info forecast.grib2
  skybrick info bricks --json";

pub const PROBE: &str = "Examples:
  skybrick probe bricks --variable t --at 5,50,500hPa
  skybrick probe storm --variable reflectivity --at -97.5,35.3,3000m
  skybrick probe bricks --variable wind_speed --points places.csv --time-index 2
  skybrick probe bricks --variable '=t-t[850hPa]' --at 5,50,500hPa";

pub const TRACE: &str = "Examples:
  skybrick trace bricks --from -40,40,850hPa --hours 24
  skybrick trace bricks --from 5,50,300hPa --hours -24 --time 2011-12-16T12
  skybrick trace bricks --points starts.csv --hours 48 --variable relative_humidity";

pub const SOUNDING: &str = "Examples:
  skybrick sounding bricks --at -97.5,35.3
  skybrick sounding bricks --at -97.5,35.3 --time-index 4 --json";

pub const STORMS: &str = "Examples:
  skybrick storms radar
  skybrick storms radar --isotherms 3200,6100 --time-index 5";

pub const RENDER: &str = "Examples:
  skybrick render bricks -o first-view.png
  skybrick render bricks --scene jet.json --size 1920x1080 --dark -o jet.png
  skybrick render bricks --scene jet.json -o loop.gif
  skybrick render https://example.org/weather/ --scene LINK -o shared.png";

pub const SERVE: &str = "Examples:
  skybrick serve bricks
  skybrick serve bricks --port 0          # a free port; the first line is the URL";

pub const SITE: &str = "Examples:
  skybrick site bricks -o public
  skybrick site control experiment -o public     # a page with both to choose from
  skybrick site gfs/2024010112 -o public --title GFS --keep 4
  skybrick site bricks -o public --repair        # after `verify` has found damage
  skybrick site bricks -o s3://bucket/weather    # keys in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY";

pub const SOURCES: &str = "Examples:
  skybrick sources
  skybrick sources --sources mine.json    # with your own changes to the table";

pub const FOLLOW: &str = "Examples:
  skybrick follow gfs nexrad:KTLX -o s3://portal/weather --keep 4
  skybrick follow ifs -o public --once    # from cron";

pub const VERIFY: &str = "Examples:
  skybrick verify bricks
  skybrick verify https://example.org/weather/
  skybrick verify https://data.example.org/run/ --origin https://portal.example.org --quick";

pub const COMPLETIONS: &str = "Examples:
  skybrick completions bash > ~/.local/share/bash-completion/completions/skybrick
  skybrick completions zsh > ~/.zfunc/_skybrick
  skybrick completions fish > ~/.config/fish/completions/skybrick.fish";
