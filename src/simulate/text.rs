//! Simulations for a terminal.

use std::io::{self, Write};

use super::{
    chart::{Chart, short},
    glance::{Calendar, DAYS},
    play::Simulation,
};
use crate::{engine::scaling::duration, report::printable};

const COLUMNS: usize = 60;
const MOST_CHANGES: usize = 30;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn write(out: &mut dyn Write, simulations: &[Simulation]) -> io::Result<()> {
    for (index, simulation) in simulations.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        writeln!(out, "{gap}{}\n", printable(&simulation.title))?;
        let width = simulation
            .facts
            .iter()
            .map(|fact| fact.0.len())
            .fold(0, usize::max);
        for (topic, text) in &simulation.facts {
            writeln!(out, "  {topic:width$}  {}", printable(text))?;
        }
        simulation
            .charts
            .iter()
            .try_for_each(|own| chart(out, own))?;
        simulation
            .calendar
            .iter()
            .try_for_each(|own| calendar(out, own))?;
        if simulation.lists_changes && simulation.timeline.len() > 1 {
            changes(out, simulation)?;
        }
        writeln!(
            out,
            "\n  Assumed: {}.",
            printable(&simulation.assumptions.join("; "))
        )?;
    }
    Ok(())
}

fn changes(out: &mut dyn Write, Simulation { timeline, .. }: &Simulation) -> io::Result<()> {
    writeln!(out)?;
    if timeline.len() > MOST_CHANGES {
        return writeln!(out, "  `-o json` lists each change with its reason.");
    }
    for change in timeline {
        writeln!(
            out,
            "  {:>10} {:>4}  {}",
            duration(change.at),
            change.replicas,
            printable(&change.reason)
        )?;
    }
    Ok(())
}

fn chart(out: &mut dyn Write, chart: &Chart) -> io::Result<()> {
    // Each row of a count's chart is a whole number of replicas.
    let (rows, row_height) = match chart.is_count {
        true => {
            let each = (chart.height / 8.0).ceil();
            ((chart.height / each).ceil() as u32, each)
        }
        false => (3, chart.height / 3.0),
    };
    let columns = chart.columns(COLUMNS);
    let legend = if columns.contains(&None) {
        " (× fails)"
    } else {
        ""
    };
    writeln!(out, "\n  {}{legend}", printable(&chart.title))?;
    for row in (0..rows).rev() {
        let cells = columns.iter().map(|value| match value {
            None => {
                if row == 0 {
                    '×'
                } else {
                    ' '
                }
            }
            Some(value) => {
                let eighths = (value / row_height * 8.0)
                    .round()
                    .max(f64::from(*value > 0.0));
                BLOCKS[(eighths - f64::from(row * 8)).clamp(0.0, 8.0) as usize]
            }
        });
        let is_labelled = chart.is_count || row + 1 == rows;
        let label = if is_labelled {
            short(f64::from(row + 1) * row_height)
        } else {
            String::new()
        };
        writeln!(out, "  {label:>7} │{}", String::from_iter(cells).trim_end())?;
    }
    let (mut axis, mut labels) = (vec!['─'; COLUMNS + 1], String::new());
    for (x, label) in &chart.ticks {
        let column = ((x / chart.width * COLUMNS as f64) as usize).min(COLUMNS);
        axis[column] = '┬';
        labels = format!("{labels:column$}{label} ");
    }
    writeln!(
        out,
        "  {:>7} └{}\n{:11}{}",
        0,
        String::from_iter(axis),
        "",
        labels.trim_end()
    )
}

fn calendar(out: &mut dyn Write, calendar: &Calendar) -> io::Result<()> {
    let most = calendar
        .timeline
        .iter()
        .map(|change| change.replicas)
        .fold(10, i32::max);
    let width = most.to_string().len() + 1;
    let hours = String::from_iter((0..24).map(|hour| format!("{:>width$}", format!("{hour:02}"))));
    writeln!(out, "\n  each hour of {}\n     {hours}", calendar.title)?;
    for (day, name) in DAYS.iter().enumerate() {
        let cells = (0..24).map(|hour| match calendar.count(day, hour) {
            0 => format!("{:>width$}", '·'),
            count => format!("{count:>width$}"),
        });
        writeln!(out, "  {name}{}", String::from_iter(cells))?;
    }
    Ok(())
}
