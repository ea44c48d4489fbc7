//! The viewer on WebGL2. Its exports are in `src/host/web`.

#![no_main]

use skybrick_viewer as _;
