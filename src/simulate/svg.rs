//! Simulations as one image.

use std::io::{self, Write};

use super::{
    chart::{Chart, short},
    glance::{Calendar, DAYS},
    play::Simulation,
};
use crate::report::printable;

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 24.0;
/// The left edge and the width of a plot.
const LEFT: f64 = 76.0;
const PLOT: usize = 744;
const LINE: f64 = 19.0;
const STYLE: &str = "text{font:13px sans-serif;fill:#1f2328}.title{font-size:16px;font-weight:600}\
    .topic{font-weight:600}.quiet,.end,.middle{fill:#59636e;font-size:12px}.end{text-anchor:end}\
    .middle,.cell{text-anchor:middle}.grid{stroke:#d8dee4}.count{stroke:#0969da;fill:#0969da}\
    .value{stroke:#9a6700;fill:#9a6700}.failure{fill:#cf222e;opacity:.2}";

#[derive(Default)]
struct Page {
    elements: Vec<String>,
    /// How far down it is filled.
    y: f64,
}

pub fn write(out: &mut dyn Write, simulations: &[Simulation]) -> io::Result<()> {
    let mut page = Page::default();
    for simulation in simulations {
        page.y += 18.0;
        page.paragraph(MARGIN, "title", &simulation.title, 80);
        page.y += 8.0;
        for (topic, text) in &simulation.facts {
            page.text(MARGIN, page.y + LINE, "topic", topic);
            page.paragraph(MARGIN + 104.0, "fact", text, 100);
        }
        simulation.charts.iter().for_each(|chart| page.chart(chart));
        simulation
            .calendar
            .iter()
            .for_each(|calendar| page.calendar(calendar));
        page.y += 10.0;
        page.paragraph(
            MARGIN,
            "quiet",
            &format!("Assumed: {}.", simulation.assumptions.join("; ")),
            124,
        );
    }
    let height = page.y + MARGIN;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">"#
    )?;
    writeln!(
        out,
        r#"<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>"#
    )?;
    writeln!(out, "{}\n</svg>", page.elements.join("\n"))
}

impl Page {
    fn text(&mut self, x: f64, y: f64, class: &str, text: &str) {
        let text = printable(text)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        self.elements.push(format!(
            r#"<text x="{x:.1}" y="{y:.1}" class="{class}">{text}</text>"#
        ));
    }

    /// SVG does not wrap text.
    fn paragraph(&mut self, x: f64, class: &str, text: &str, columns: usize) {
        let mut lines = Vec::<String>::new();
        for word in text.split_inclusive(' ') {
            match lines
                .last_mut()
                .filter(|line| line.len() + word.len() <= columns)
            {
                Some(line) => line.push_str(word),
                None => lines.push(word.into()),
            }
        }
        for line in lines {
            self.y += LINE;
            self.text(x, self.y, class, line.trim_end());
        }
    }

    fn heading(&mut self, title: &str) -> f64 {
        self.y += 14.0;
        self.paragraph(MARGIN, "topic", title, 100);
        self.y + 14.0
    }

    fn chart(&mut self, chart: &Chart) {
        let columns = chart.columns(PLOT);
        let legend = if columns.contains(&None) {
            " (red: it fails)"
        } else {
            ""
        };
        let top = self.heading(&format!("{}{legend}", chart.title));
        let (class, height) = if chart.is_count {
            ("count", 170.0)
        } else {
            ("value", 70.0)
        };
        let (bottom, y_of) = (top + height, |value: f64| {
            top + height * (1.0 - value / chart.height)
        });
        let step = if chart.is_count {
            (chart.height / 5.0).ceil()
        } else {
            chart.height
        };
        let levels = (0..5).map(|index| f64::from(index) * step);
        for level in levels
            .filter(|level| chart.height - level > step / 3.0)
            .chain([chart.height])
        {
            let y = y_of(level);
            self.elements
                .push(format!(r#"<path class="grid" d="M{LEFT} {y:.1}h{PLOT}"/>"#));
            self.text(LEFT - 8.0, y + 4.0, "end", &short(level));
        }
        for (x, label) in &chart.ticks {
            let x = LEFT + x / chart.width * PLOT as f64;
            self.elements.push(format!(
                r#"<path class="grid" d="M{x:.1} {top}V{}"/>"#,
                bottom + 4.0
            ));
            self.text(x, bottom + 18.0, "middle", label);
        }
        let (mut line, mut x) = (format!("M{LEFT} {bottom}"), LEFT);
        for run in columns.chunk_by(|a, b| a == b) {
            if run[0].is_none() {
                self.elements.push(format!(
                    r#"<rect class="failure" x="{x}" y="{top}" width="{}" height="{height}"/>"#,
                    run.len()
                ));
            }
            x += run.len() as f64;
            line += &format!("V{:.1}H{x}", y_of(run[0].unwrap_or(0.0)));
        }
        self.elements.push(format!(
            r#"<path class="{class}" stroke-opacity="0" fill-opacity=".14" d="{line}V{bottom}Z"/>"#
        ));
        self.elements.push(format!(
            r#"<path class="{class}" stroke-width="2" fill-opacity="0" d="{line}"/>"#
        ));
        self.y = bottom + 20.0;
    }

    fn calendar(&mut self, calendar: &Calendar) {
        let top = self.heading(&format!("each hour of {}", calendar.title)) + 12.0;
        let (width, height) = (PLOT as f64 / 24.0, 24.0);
        let most = calendar
            .timeline
            .iter()
            .map(|change| change.replicas)
            .fold(1, i32::max);
        for (day, name) in DAYS.iter().enumerate() {
            let y = top + day as f64 * height;
            self.text(LEFT - 8.0, y + 16.0, "end", name);
            for hour in 0..24 {
                let (x, count) = (LEFT + f64::from(hour) * width, calendar.count(day, hour));
                let shade = 0.04 + 0.4 * f64::from(count) / f64::from(most);
                self.elements.push(format!(r#"<rect class="count" stroke-opacity="0" fill-opacity="{shade:.2}" x="{x}" y="{y}" width="{}" height="{}"/>"#, width - 1.0, height - 1.0));
                if count > 0 {
                    self.text(x + width / 2.0, y + 16.0, "cell", &count.to_string());
                }
                if day == 0 {
                    self.text(x + width / 2.0, top - 6.0, "middle", &format!("{hour:02}"));
                }
            }
        }
        self.y = top + 7.0 * height;
    }
}
