/** The path of each method that takes or returns a type that is not in the tuple `Exported`. */
export type Unexported<Methods, Exported extends unknown[], Path extends string = ""> =
  Signatures<Methods> extends infer Used extends unknown[]
    ? [Used] extends [never]
      ? {
          [Name in keyof Methods & string]: Unexported<Methods[Name], Exported, `${Path}.${Name}`>;
        }[keyof Methods & string]
      : false extends AllKnown<Used, Exported>
        ? Path
        : never
    : never;

/** The result and the parameters of a function, for each of up to three overloads. */
type Signatures<Method> = Method extends {
  (...args: infer A): infer AResult;
  (...args: infer B): infer BResult;
  (...args: infer C): infer CResult;
}
  ? [AResult, ...Required<A>] | [BResult, ...Required<B>] | [CResult, ...Required<C>]
  : never;

type AllKnown<Types, Exported extends unknown[]> = Types extends [infer First, ...infer Rest]
  ? IsKnown<Unwrapped<Awaited<First>>, Exported> | AllKnown<Rest, Exported>
  : never;

type Unwrapped<Type> = Type extends AsyncGenerator<infer Item> | (infer Item)[]
  ? Item
  : Type extends { data: (infer Item)[]; nextCursor: string | null }
    ? keyof Type extends "data" | "nextCursor"
      ? Item
      : Type
    : Type;

// biome-ignore lint/suspicious/noConfusingVoidType: it is what a method with no answer resolves to
type BuiltIn = string | number | boolean | void | Uint8Array;

/** A union is known if it is exported whole, or if each of its members is. */
type IsKnown<Type, Exported extends unknown[]> =
  true extends IsIn<Type, Exported>
    ? true
    : Type extends BuiltIn
      ? true
      : true extends IsIn<Type, Exported>
        ? true
        : false;

type IsIn<Type, Exported extends unknown[]> = {
  [Index in keyof Exported]: IsSame<Type, Exported[Index]>;
}[number];

/** Keys are compared too, because types whose fields are all optional fit each other. */
type IsSame<A, B> = [Plain<A>, keyof A] extends [Plain<B>, keyof B]
  ? [Plain<B>, keyof B] extends [Plain<A>, keyof A]
    ? true
    : false
  : false;

/** Overloads narrow `dryRun` of an exported type, to say which answer follows. */
type Plain<Type> = Type extends { dryRun?: unknown } ? Omit<Type, "dryRun"> : Type;
