// One file's findings in words. Each has a topic, a headline and details.

const sentence = (text) => `${text}.`;
const leading = (topic, lines) => lines.length > 0 && { topic, headline: lines[0], details: lines.slice(1) };

function troubleFinding(file) {
  const failed = file.results.filter((row) => row.status === 'wrong' || row.status === 'error');
  const wrong = failed.filter((row) => row.status === 'wrong').length;
  const warned = file.results.filter((row) => row.warning);
  const clauses = [
    wrong > 0 && `${counted(wrong, 'row')} gave a wrong result.`,
    failed.length > wrong && `${counted(failed.length - wrong, 'row')} ended in an error.`,
    !file.results.some((row) => row.ok) && 'No row has a time.',
    warned.length > 0 && `${counted(warned.length, 'time')} came with a warning.`,
    file.interrupted && 'The run was interrupted.',
    file.system.traced && 'A trace slowed the run.',
    file.other_load > 0.2 && `Other programs took ${percent(file.other_load)} of the processors, so distrust the times.`,
  ].filter(Boolean);
  return clauses.length > 0 && {
    topic: 'Take care',
    alert: true,
    headline: clauses.join(' '),
    details: [...failed, ...warned].map((row) => `${row.name} in ${placeOf(row)}: ${row.reason ?? row.warning}`),
  };
}

function tally(pairs) {
  const words = { slower: 'CUDA is faster', faster: 'OpenCL is faster', same: 'they are within 2%', unclear: 'it is unclear' };
  const count = (verdict) => pairs.filter((pair) => pair.verdict === verdict).length;
  const found = Object.keys(words).filter(count);
  if (found.length === 1) return words[found[0]] + (pairs.length > 1 ? ` in all ${pairs.length}` : '');
  return listed(found.map((verdict) => `${words[verdict]} in ${count(verdict)}`));
}

const NO_VERDICT = {
  topic: 'CUDA or OpenCL?',
  headline: 'These results give no verdict on the APIs.',
  details: ['No two rows of one run did the same work through CUDA and OpenCL on one physical device.'],
};

function apiFinding(file, rows) {
  const { topic } = NO_VERDICT;
  const pairs = apiPairs(rows);
  if (pairs.length === 0) return null;
  const details = groups(pairs, (pair) => pair.cuda.experiment).map((all) => {
    const own = prefer(all, (pair) => pair.interval);
    const [low, high] = extent(own.map((pair) => pair.ratio)).map((ratio) => figures(ratio).replace(/^1$/, '1.00'));
    const widest = most(own, (pair) => Math.abs(Math.log(pair.ratio)));
    const where = joined(widest.cuda.scenario, widest.cuda.size.name);
    const gap = low === high ? '' : `; the gap is widest in ${where}, against ${widest.cuda.name}`;
    const few = own.length < all.length ? ` That leaves out ${all.length - own.length} with too few samples.` : '';
    return `${own[0].cuda.experiment}: OpenCL takes ${low === high ? low : `${low} to ${high}`} times CUDA’s time${gap}.${few}`;
  });
  const cards = listed(distinct(pairs, (pair) => pair.cuda.hardware.name));
  return { topic, details, headline: `In ${counted(pairs.length, 'like-for-like comparison')} on ${cards}, ${tally(pairs)}.` };
}

/** A row with too few turns for an interval gets a wide range, as in `diff`, so that a gross gap still shows. */
function rangeOf(row) {
  const slack = 1 + 1 / Math.sqrt(row.samples);
  return row.interval_ms ?? [quantile(row, 0.25) / slack, quantile(row, 0.75) * slack];
}

/** A claim needs ranges that lie over 2% apart. */
function standing(row, host) {
  const [own, other] = [rangeOf(row), rangeOf(host)];
  const gain = host.wall_ms / row.wall_ms;
  if (own[1] * 1.02 < other[0]) return { pays: true, words: `is ${figures(gain)} times as fast as` };
  if (other[1] * 1.02 < own[0]) return { pays: false, words: `takes ${figures(1 / gain)} times as long as` };
  return { pays: null, words: 'cannot be told for certain from' };
}

/** The scenarios that a program would really run, where the problem has any. */
const steady = (rows) => prefer(rows, (row) => ['warm', 'resident'].includes(row.scenario));

const atLargestSize = (rows) => {
  const largest = most(rows, (row) => row.size.value).size.name;
  return rows.filter((row) => row.size.name === largest);
};

function offloadFinding(file, rows) {
  const work = rows.filter((row) => !OVERHEADS.includes(row.experiment));
  const cases = groups(work, titled).flatMap((problem) => byScenario(steady(problem))).flatMap((own) => {
    const rivals = preferGpus(own.filter((row) => !onHost(row) && hostRival(row, own)));
    if (rivals.length === 0) return [];
    const row = least(atLargestSize(rivals), wallOf);
    const host = hostRival(row, own);
    const { pays, words } = standing(row, host);
    const even = breakEvens(own).find((each) => each.above.label === row.label);
    const from = even ? ` It breaks even at ${breakEvenSize(even)}.` : '';
    const text = `${placeOf(row)}: ${row.name} ${words} ${host.name} (${time(row.wall_ms)} against ${time(host.wall_ms)}).${from}`;
    return [{ row, pays, gain: host.wall_ms / row.wall_ms, text }];
  });
  if (cases.length === 0) return null;
  const wins = cases.filter((each) => each.pays);
  let headline = cases.every((each) => each.pays === false)
    ? 'The CPU backend is faster at the largest size measured.'
    : 'No device is clearly faster than the CPU backend at the largest size measured.';
  if (wins.length > 0) {
    headline = `At the largest size measured, offloading pays in ${wins.length} of ${counted(cases.length, 'case')}, `
      + `by a factor of up to ${figures(most(wins, (each) => each.gain).gain)}.`;
    if (wins.every(({ row }) => row.scenario === 'resident' || row.experiment === 'fft')) headline += ' That counts no transfers.';
  }
  if (!cases.some((each) => onGpu(each.row))) headline += ' None of the devices is a GPU.';
  return { topic: 'Does offloading pay?', headline, details: cases.map((each) => each.text) };
}

function phaseFinding(file, rows) {
  const phased = rows.filter(hasParts);
  if (phased.length === 0) return null;
  const problems = groups(preferDevices(phased), titled).map((own) =>
    groups(atLargestSize(own), (row) => row.scenario).map((rivals) => {
      const row = least(rivals, wallOf);
      const parts = partsOf(row);
      const part = most(parts, (each) => each.ms);
      return { row, part: part.name, share: part.ms / sum(parts.map((each) => each.ms)) };
    }));
  const clause = ({ row, part, share }) =>
    `${part} is ${percent(share)} of ${row.scenario || 'the call'} (${time(row.wall_ms)} on ${row.name})`;
  const first = problems[0];
  const lead = first.find((each) => each.row.scenario === 'warm') ?? first[0];
  return {
    topic: 'Where time goes',
    headline: `In ${placeOf(lead.row)}, the largest part on ${lead.row.name} is ${lead.part}, at ${percent(lead.share)}.`,
    details: problems.map((own) => `${joined(titled(own[0].row), own[0].row.size.name)}: ${own.map(clause).join('; ')}.`),
  };
}

function rateFinding(file, rows) {
  const rated = preferDevices(rows.filter((row) => row.gb_s > 0 && !row.warning && SIZED_IN_BYTES.includes(row.experiment)));
  const peaks = groups(rated, (row) => [row.experiment, row.scenario]).map((own) => {
    const largest = atLargestSize(own);
    const best = most(largest, (row) => row.gb_s);
    const usual = largest.find((row) => row.device === best.device && row.parameters.variant === 'pageable');
    const beside = usual && usual !== best ? `, against ${rate(usual.gb_s)} for pageable memory` : '';
    return sentence(`${placeOf(best)}: ${best.name} reaches ${rate(best.gb_s)}${beside}`);
  });
  return leading('Bandwidth', peaks);
}

function energyFinding(file, rows) {
  const asked = rows.filter((row) => row.energy);
  const metered = asked.filter((row) => row.joules > 0);
  if (asked.length === 0) return null;
  if (metered.length === 0) {
    return { topic: 'Energy', headline: 'Energy was not measured.', details: distinct(asked, (row) => row.energy.reason).filter(Boolean) };
  }
  const lines = groups(metered, titled).flatMap((own) => groups(atLargestSize(steady(own)), (row) => row.scenario)).map((rivals) => {
    const best = least(rivals, (row) => row.joules);
    const { gain } = best.energy;
    const beside = gain?.efficiency
      ? `; ${gain.against} takes ${gain.estimate ? 'an estimated ' : ''}${figures(gain.efficiency)} times as much` : '';
    const close = rivals.filter((row) => row !== best && row.joules < 1.02 * best.joules).map((row) => row.name);
    const level = close.length > 0 ? `, with ${listed(close)} within 2%` : '';
    return sentence(`${placeOf(best)}: of the metered rows, ${best.name} takes least, ${joules(best.joules)} a call${level}${beside}`);
  });
  return leading('Energy', lines);
}

function settingFinding(file, rows) {
  const sweeps = groups(rows.filter((row) => row.setting), (row) => [titled(row), row.scenario, row.device])
    .map(atLargestSize).filter((own) => own.length > 1);
  const lines = sweeps.sort((a, b) => onGpu(b[0]) - onGpu(a[0])).map((own) => {
    const [best, worst] = [least(own, wallOf), most(own, wallOf)];
    const close = own.filter((row) => row !== best && standing(best, row).pays !== true).length;
    return `${placeOf(best)}: on ${best.device}, ${best.setting} has the lowest median of ${own.length} settings, ${time(best.wall_ms)}. `
      + `The slowest takes ${figures(worst.wall_ms / best.wall_ms)} times as long`
      + (close > 0 ? `, and ${close} cannot be told from the best for certain.` : '.');
  });
  return leading('Best setting', lines);
}

function remedyFinding(file, rows) {
  const ladders = groups(preferGpus(rows.filter((row) => row.parameters.remedy && !row.scenario.includes('step'))), (row) => row.device)
    .map(atLargestSize).filter((own) => own.length > 1);
  return leading('Remedies', ladders.flatMap((own) => [
    `On ${own[0].device} at ${own[0].size.name}, the remedies take a step from ${time(own[0].wall_ms)} to ${time(own.at(-1).wall_ms)}.`,
    sentence(own.map((row) => `${plain(row.parameters.remedy)}: ${time(row.wall_ms)}`).join('; ')),
  ]));
}

const adviceFinding = (file) => leading('Advice', Array.isArray(file.findings) ? file.findings.map(plain) : []);

/** Each file's quickest row of the tables that several files have. */
function acrossFinding(rows) {
  const shared = groups(rows, tableKey).filter((own) => distinct(own, (row) => row.file).length > 1).flat();
  const lines = groups(shared, titled).flatMap((own) => groups(steady(own), (row) => row.scenario)).map((own) => {
    const [best, ...rest] = groups(atLargestSize(own), (row) => row.file.tag)
      .map((rivals) => least(preferGpus(rivals), wallOf)).sort((a, b) => a.wall_ms - b.wall_ms);
    const others = rest.map((row) => `${row.label} takes ${figures(row.wall_ms / best.wall_ms)} times as long`);
    return `${placeOf(best)}: ${best.label} has the lowest median, ${time(best.wall_ms)}; ${listed(others)}.`;
  });
  return leading('Across files', lines);
}

/** For a run of which nothing else is said. */
function quickestFinding(rows) {
  const lines = groups(rows, (row) => [titled(row), row.scenario]).map((own) => {
    const best = least(atLargestSize(own), wallOf);
    return sentence(`${placeOf(best)}: ${best.name} has the lowest median, ${time(best.wall_ms)}`);
  });
  return leading('Times', lines);
}

function findingsOf(file) {
  const rows = file.results.filter((row) => row.ok);
  const others = [adviceFinding, settingFinding, remedyFinding, offloadFinding, phaseFinding, rateFinding, energyFinding]
    .map((find) => find(file, rows)).filter(Boolean);
  if (others.length === 0) others.push(quickestFinding(rows));
  return [troubleFinding(file), apiFinding(file, rows), ...others].filter(Boolean);
}
