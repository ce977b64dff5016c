// The module that Emscripten makes of playground/engine, as far as the worker uses it.
declare module "gpusim-engine" {
  export interface Engine {
    callMain(words: string[]): number;
    FS: {
      mkdirTree(path: string): void;
      chdir(path: string): void;
      readdir(path: string): string[];
      stat(path: string): { mode: number; ino: number };
      isDir(mode: number): boolean;
      readFile(path: string): Uint8Array<ArrayBuffer>;
      writeFile(path: string, text: string): void;
    };
  }

  export default function createEngine(hooks: {
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): void;
    print(line: string): void;
    printErr(line: string): void;
    onProgress(done: number): void;
    onRecord(json: string): void;
  }): Promise<Engine>;
}
