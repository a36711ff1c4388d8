/** For each Lezer grammar, which of its nodes are of which common kind. */
import type { Parser } from "@lezer/common";
import { extensionOf, type Language } from "./files.ts";
import type { Kind } from "./tree.ts";

/** The children of an "inline" node take its place. */
type Role = Kind | "inline";

export interface Grammar {
  load(path: string): Promise<Parser>;
  readonly roles: ReadonlyMap<string, Role>;
}

type Names = Partial<Record<Role, string>>;

const SHARED: Names = {
  comment: "Comment LineComment BlockComment",
  token: "ArithOp LogicOp CompareOp BitOp UpdateOp AssignOp",
  block: "Block",
  parameters: "ParamList",
  if: "IfStatement",
  switch: "SwitchStatement",
  loop: "WhileStatement ForStatement DoStatement",
  return: "ReturnStatement",
  throw: "ThrowStatement",
  assert: "AssertStatement",
  statement: "ExpressionStatement",
  assign: "AssignmentExpression",
  call: "CallExpression",
  arguments: "ArgList ArgumentList",
  ternary: "ConditionalExpression",
  binary: "BinaryExpression",
  unary: "UnaryExpression",
  group: "ParenthesizedExpression",
  name: "VariableName PropertyName Identifier FieldIdentifier this self",
  member: "MemberExpression FieldExpression ScopedIdentifier",
  number: "Number",
  string: "String RawString",
  boolean: "Boolean BooleanLiteral",
  null: "null",
  error: "⚠",
};

function grammar(load: Grammar["load"], own: Names): Grammar {
  const roles = [SHARED, own].flatMap(Object.entries).flatMap(([role, names]: [string, string]) => {
    return names.split(" ").map((name) => [name, role as Role] as const);
  });
  return { load, roles: new Map(roles) };
}

async function loadJavaScript(path: string): Promise<Parser> {
  const { parser } = await import("@lezer/javascript");
  const extension = extensionOf(path);
  // `<T>x` is a cast in a .ts file, and an element anywhere else.
  return parser.configure({ dialect: extension === "tsx" ? "ts jsx" : extension.endsWith("ts") ? "ts" : "jsx" });
}

export const GRAMMARS: Record<Exclude<Language, "shell">, Grammar> = {
  python: grammar(async () => (await import("@lezer/python")).parser, {
    inline: "StatementGroup Subscript LiteralPattern",
    block: "Script Body MatchBody",
    class: "ClassDefinition",
    function: "FunctionDefinition LambdaExpression",
    attribute: "Decorator",
    import: "ImportStatement",
    type: "TypeDef TypeParamList",
    switch: "MatchStatement",
    case: "MatchClause",
    label: "OrPattern",
    throw: "RaiseStatement",
    assign: "AssignStatement UpdateStatement",
    group: "AwaitExpression",
    list: "ArrayExpression TupleExpression SetExpression DictionaryExpression SequencePattern",
    template: "FormatString",
    null: "None",
  }),
  javascript: grammar(loadJavaScript, {
    block: "Script ClassBody SwitchBody",
    class: "ClassDeclaration ClassExpression",
    function: "FunctionDeclaration FunctionExpression ArrowFunction MethodDeclaration",
    attribute: "Decorator",
    import: "ImportDeclaration",
    type: "TypeAnnotation TypeName TypeParamList TypeArgList TypePredicate InterfaceDeclaration TypeAliasDeclaration " +
      "AmbientDeclaration",
    label: "CaseLabel DefaultLabel",
    declare: "VariableDeclaration PropertyDeclaration",
    call: "NewExpression DynamicImport",
    group: "AwaitExpression",
    list: "ArrayExpression ObjectExpression",
    pair: "Property",
    template: "TemplateString",
    other: "RegExp",
    name: "VariableDefinition PropertyDefinition PrivatePropertyName PrivatePropertyDefinition",
    string: "JSXAttributeValue",
  }),
  go: grammar(async () => (await import("@lezer/go")).parser, {
    inline: "Key",
    block: "SourceFile SwitchBlock",
    function: "FunctionDecl MethodDecl FunctionLiteral",
    parameters: "Parameters",
    import: "ImportSpec",
    type: "TypeName MapType SliceType ArrayType PointerType QualifiedType StructType InterfaceType FunctionType " +
      "ParameterizedType TypeParams TypeDecl",
    label: "Case",
    statement: "ExprStatement",
    assign: "Assignment",
    declare: "VarDecl VarSpec ConstSpec",
    call: "CallExpr",
    arguments: "Arguments",
    binary: "BinaryExp",
    unary: "UnaryExp",
    group: "ParenthesizedExpr TypedLiteral",
    member: "SelectorExpr",
    index: "IndexExpr",
    list: "LiteralValue",
    pair: "Element",
    name: "DefName FieldName",
    string: "Rune",
    boolean: "Bool",
    null: "Nil",
  }),
  rust: grammar(async () => (await import("@lezer/rust")).parser, {
    inline: "LiteralPattern",
    block: "SourceFile DeclarationList MatchBlock",
    class: "ModItem ImplItem TraitItem",
    function: "FunctionItem ClosureExpression",
    attribute: "Attribute InnerAttribute",
    import: "UseDeclaration",
    type: "TypeIdentifier GenericType ReferenceType ScopedTypeIdentifier TupleType ArrayType TypeParamList " +
      "TypeArgList WhereClause Vis",
    if: "IfExpression",
    switch: "MatchExpression",
    case: "MatchArm",
    label: "OrPattern",
    loop: "WhileExpression ForExpression LoopExpression",
    return: "ReturnExpression",
    declare: "LetDeclaration ConstItem StaticItem",
    call: "MacroInvocation",
    arguments: "ParenthesizedTokens",
    group: "ReferenceExpression TypeCastExpression TryExpression StructExpression",
    index: "IndexExpression",
    list: "ArrayExpression TupleExpression TuplePattern FieldInitializerList",
    pair: "FieldInitializer",
    name: "BoundIdentifier ScopeIdentifier",
    number: "Integer Float",
    string: "Char",
  }),
  java: grammar(async () => (await import("@lezer/java")).parser, {
    inline: "MethodName Modifiers",
    block: "Program ClassBody ConstructorBody SwitchBlock",
    class: "ClassDeclaration EnumDeclaration InterfaceDeclaration RecordDeclaration",
    function: "MethodDeclaration ConstructorDeclaration LambdaExpression",
    parameters: "FormalParameters InferredParameters",
    attribute: "Annotation MarkerAnnotation",
    import: "ImportDeclaration",
    type: "PrimitiveType TypeName GenericType ArrayType ScopedTypeName TypeParameters TypeArguments Dimension Throws",
    switch: "SwitchExpression",
    case: "SwitchRule",
    label: "SwitchLabel",
    loop: "EnhancedForStatement",
    return: "YieldStatement",
    declare: "VariableDeclarator",
    call: "MethodInvocation ObjectCreationExpression",
    ternary: "TernaryExpression",
    group: "CastExpression ArrayCreationExpression",
    member: "FieldAccess",
    index: "ArrayAccess",
    list: "ArrayInitializer ElementValueArrayInitializer",
    name: "Definition",
    number: "IntegerLiteral FloatingPointLiteral",
    string: "StringLiteral CharacterLiteral TextBlock",
  }),
  cpp: grammar(async () => (await import("@lezer/cpp")).parser, {
    inline: "FunctionDeclarator PointerDeclarator ReferenceDeclarator ArrayDeclarator",
    block: "Program CompoundStatement DeclarationList FieldDeclarationList",
    class: "ClassSpecifier StructSpecifier NamespaceDefinition",
    function: "FunctionDefinition LambdaExpression",
    parameters: "ParameterList",
    type: "PrimitiveType TypeIdentifier SizedTypeSpecifier ScopedTypeIdentifier TemplateType TypeDescriptor " +
      "TemplateArgumentList",
    case: "CaseStatement",
    loop: "ForRangeLoop",
    declare: "InitDeclarator",
    call: "Macro",
    group: "ConditionClause CastExpression",
    index: "SubscriptExpression",
    list: "InitializerList",
    name: "NamespaceIdentifier MacroName OperatorName",
    string: "CharLiteral",
    boolean: "True False",
    null: "NULL nullptr",
  }),
};
