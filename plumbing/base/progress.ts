/** Told what long work is doing now. The library never draws; a surface decides what to show. */
export type Progress = (activity: string, mayBeLong?: boolean) => void;
