import { type Document, DOMParser, type Element, XMLSerializer } from "@xmldom/xmldom";
import { childrenOf } from "../suite/settings/builds.ts";

const TEST_PROPERTY = /test|skip|surefire|failsafe|groups|^argLine$/i;

function pomParts(pom: Document | undefined): { sections: Element[]; properties: Element[]; holder?: Element } {
  const top = pom?.documentElement ? childrenOf(pom.documentElement) : [];
  const holder = top.find(({ tagName }) => tagName === "properties");
  const properties = holder ? childrenOf(holder) : [];
  return {
    sections: top.filter(({ tagName }) => tagName === "build" || tagName === "profiles"),
    properties: properties.filter(({ tagName }) => TEST_PROPERTY.test(tagName) && !/version$/i.test(tagName)),
    holder,
  };
}

/** A Maven project file with the build and the test properties of `donor`, or undefined if it has them already. */
export function graftPom(text: string, donor: string | undefined): string | undefined {
  const parse = (xml: string): Document => new DOMParser({ onError: () => {} }).parseFromString(xml, "text/xml");
  const document = parse(text);
  const [own, given] = [pomParts(document), pomParts(donor === undefined ? undefined : parse(donor))];
  const [ownNodes, givenNodes] = [own, given].map(({ sections, properties }) => [...sections, ...properties]);
  if (ownNodes.join("") === givenNodes.join("")) return undefined;

  const project = document.documentElement!;
  const holder = own.holder ?? project.appendChild(document.createElementNS(project.namespaceURI, "properties"));
  for (const node of ownNodes) node.parentNode!.removeChild(node);
  for (const node of given.sections) project.appendChild(document.importNode(node, true));
  for (const node of given.properties) holder.appendChild(document.importNode(node, true));
  return new XMLSerializer().serializeToString(document);
}
