/** Site rules: their file format, its limits, and where they are kept. */

/**
 * @typedef {{ aoi: string, selector: string }} Rule Elements that match `selector` belong to the AOI `aoi`.
 * @typedef {{ version: number, site: string, rules: Rule[] }} RuleFile
 */

export const VERSION = 1;
export const LIMITS = { fileBytes: 1_000_000, rules: 200, name: 80, selector: 2000 };

/** A fault in a rule or a rule file. Its message is meant for the person. */
export class RuleError extends Error {}

/** @param {string} site */
export const storageKey = (site) => `rules:${site}`;

/**
 * @param {unknown} name
 * @returns {string} The name on one line, without outer spaces.
 */
export function checkName(name) {
  const tidy = typeof name === "string" ? name.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
  if (!tidy) throw new RuleError("An area needs a name.");
  if (tidy.length > LIMITS.name) throw new RuleError(`A name can have at most ${LIMITS.name} characters.`);
  return tidy.toWellFormed();
}

/**
 * Checks a selector's size. Only a browser can judge its syntax: see `isSelector`.
 * @param {unknown} selector
 */
function checkSelector(selector) {
  if (typeof selector !== "string" || !selector.trim()) throw new RuleError("An area needs a CSS selector.");
  if (selector.length > LIMITS.selector) {
    throw new RuleError(`A selector can have at most ${LIMITS.selector} characters.`);
  }
  return selector;
}

/** @param {string} selector */
export function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {any} file Anything that JSON can hold.
 * @returns {RuleFile} A copy with the known fields only.
 */
function checkFile(file) {
  if (typeof file?.version !== "number" || !Array.isArray(file.rules) || typeof file.site !== "string") {
    throw new RuleError('This is not a rule file: it needs "version", "site" and a list of "rules".');
  }
  if (file.version !== VERSION) {
    throw new RuleError(`This rule file has version ${file.version}; gazevote reads version ${VERSION}.`);
  }
  if (file.rules.length > LIMITS.rules) throw new RuleError(`A site can have at most ${LIMITS.rules} rules.`);
  const rules = /** @type {any[]} */ (file.rules).map((rule, index) => {
    try {
      return { aoi: checkName(rule?.aoi), selector: checkSelector(rule?.selector) };
    } catch (error) {
      throw new RuleError(`Rule ${index + 1}: ${/** @type {Error} */ (error).message}`);
    }
  });
  return { version: VERSION, site: file.site, rules };
}

/**
 * @param {Blob} blob A rule file as the person chose it.
 * @returns {Promise<RuleFile>}
 */
export async function readRuleFile(blob) {
  if (blob.size > LIMITS.fileBytes) {
    throw new RuleError(`A rule file can have at most ${LIMITS.fileBytes / 1e6} MB.`);
  }
  const file = await new Response(blob).json().catch(() => {
    throw new RuleError("This is not a rule file: it is not valid JSON in UTF-8.");
  });
  return checkFile(file);
}

/**
 * @param {string} site
 * @param {Rule[]} rules
 */
export const ruleFile = (site, rules) => checkFile({ version: VERSION, site, rules });

/**
 * Adds rules at the end. A selector stands once, so a newer rule replaces an older one with its selector.
 * @param {Rule[]} rules
 * @param {Rule[]} added
 */
export function withRules(rules, added) {
  return [...new Map([...rules, ...added].map((rule) => [rule.selector, rule])).values()];
}

/**
 * @param {string} site The top page's origin.
 * @returns {Promise<Rule[]>} Rejects with a RuleError if what is stored is no rule file.
 */
export async function loadRules(site) {
  const key = storageKey(site);
  const stored = (await chrome.storage.local.get(key))[key];
  return stored === undefined ? [] : checkFile(stored).rules;
}

/**
 * @param {string} site
 * @param {Rule[]} rules
 */
export async function saveRules(site, rules) {
  if (rules.length) await chrome.storage.local.set({ [storageKey(site)]: ruleFile(site, rules) });
  else await chrome.storage.local.remove(storageKey(site));
}
